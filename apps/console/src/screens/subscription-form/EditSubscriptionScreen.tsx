import { type ReactNode, useState } from 'react';
import { useNavigate, useParams } from 'react-router';
import { api } from '../../api/client';
import { useSubscription } from '../../api/queries';
import type { Subscription } from '../../api/types';
import { subscriptionPath } from '../../text/paths';
import { targetOf } from '../../text/words';
import { Page } from '../../ui/Page';
import { Loaded, Loading } from '../../ui/states';
import { SubscriptionForm } from './SubscriptionForm';
import { changesOf, valuesOf } from './values';

export default function EditSubscriptionScreen(): ReactNode {
  const query = useSubscription(useParams().id!);
  // The form starts from what is stored now, not from the cache.
  if (!query.isFetchedAfterMount) return <Loading />;
  return <Loaded query={query}>{(subscription) => <Edit subscription={subscription} />}</Loaded>;
}

function Edit({ subscription }: { subscription: Subscription }): ReactNode {
  const navigate = useNavigate();
  const [initial] = useState(() => valuesOf(subscription));
  const back = subscriptionPath(subscription.id);
  return (
    <Page title="Edit subscription" parent={{ to: back, label: targetOf(subscription) }}>
      <SubscriptionForm
        initial={initial}
        cancelTo={back}
        save={(values) =>
          api().call('updateSubscription', { path: { id: subscription.id }, body: changesOf(initial, values) })
        }
        onSaved={() => navigate(back)}
      />
    </Page>
  );
}
