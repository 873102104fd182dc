import { Button, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { api } from '../../api/client';
import { useEventTypes } from '../../api/queries';
import type { EventType } from '../../api/types';
import { useApiText } from '../../api/use-api';
import { useSession } from '../../session/session';
import { indentedTokens, membersOf } from '../../text/json';
import { ConfirmButton } from '../../ui/buttons';
import { JsonBlock } from '../../ui/CodeBlock';
import { Notice } from '../../ui/Notice';
import { Section } from '../../ui/Page';
import { Loaded } from '../../ui/states';
import { type Definition, EventTypeDialog } from './EventTypeDialog';

function definitionIn(json: string): Definition {
  const { name, description, deprecated } = JSON.parse(json) as EventType;
  const members = membersOf(json);
  const exact = (member: string): string => {
    const text = members.get(member)!;
    return text === 'null' ? '' : indentedTokens(text).join('');
  };
  return { name, description, deprecated, example: exact('example'), schema: exact('schema') };
}

export function EventTypeDetails({ name }: { name: string }): ReactNode {
  const query = useApiText('getEventType', { path: { name } });
  return <Loaded query={query}>{(json) => <Details type={definitionIn(json)} />}</Loaded>;
}

function Details({ type }: { type: Definition }): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const catalog = useEventTypes();
  const actions = useSession().isAdmin && (
    <>
      <Button onClick={() => setEditing(true)}>Edit</Button>
      <ConfirmButton
        text="Remove"
        title={`Remove ${type.name}?`}
        label="Remove"
        action={() => api().call('deleteEventType', { path: { name: type.name } })}
        onGone={() => catalog.refetch()}
      >
        It leaves the catalogue. It can still be published and subscribed to.
      </ConfirmButton>
    </>
  );
  return (
    <Section title={type.name} actions={actions}>
      {type.deprecated && <Notice tone="warn">This type is deprecated.</Notice>}
      <Text style={{ whiteSpace: 'pre-wrap' }}>{type.description}</Text>
      {type.example && <JsonBlock title="Example" json={type.example} />}
      {type.schema && <JsonBlock title="Schema" json={type.schema} />}
      {isEditing && <EventTypeDialog type={type} onClose={() => setEditing(false)} />}
    </Section>
  );
}
