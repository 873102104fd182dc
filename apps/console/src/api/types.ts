import type { Schemas } from '@hookwright/sdk';

export type Me = Schemas['MeDto'];
export type Subscription = Schemas['SubscriptionView'];
export type Delivery = Schemas['DeliveryView'];
export type Attempt = Schemas['AttemptView'];
export type Event = Schemas['EventDto'];
export type ListedEvent = Schemas['ListedEventView'];
export type EventType = Schemas['EventTypeDto'];
export type Replay = Schemas['ReplayView'];
export type AuditEntry = Schemas['AuditEntryView'];
