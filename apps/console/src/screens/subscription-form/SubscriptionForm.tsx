import { HookwrightError } from '@hookwright/sdk';
import { Autocomplete, Button, Checkbox, Group, Radio, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useTenantIds } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { useSession } from '../../session/session';
import { jsonProblem } from '../../text/json';
import { ErrorNotice } from '../../ui/Notice';
import { EventPicker } from './EventPicker';
import { Options } from './Options';
import { NO_RETRIES, type Values } from './values';

interface Props<Saved> {
  initial: Values;
  isNew?: boolean;
  cancelTo: string;
  save: (values: Values) => Promise<Saved>;
  onSaved: (saved: Saved) => unknown;
}

const VALIDATE = {
  events: (events: string[]) => (events.length ? null : 'Choose at least one event type.'),
  filter: jsonProblem,
  metadata: jsonProblem,
  retry_schedule: (text: string) =>
    /^\s*(\d[\d\s,]*)?$/.test(text) || text.trim().toLowerCase() === NO_RETRIES
      ? null
      : `Give seconds with commas between, or “${NO_RETRIES}”.`,
};

export function SubscriptionForm<Saved extends { warnings: string[] }>({
  initial,
  isNew,
  cancelTo,
  save,
  onSaved,
}: Props<Saved>): ReactNode {
  const { isAdmin } = useSession();
  const form = useForm<Values>({ initialValues: initial, validate: VALIDATE });
  const tenants = useTenantIds(form.values.tenant_id);
  const saving = useAction(
    save,
    (saved) => {
      for (const message of saved.warnings) notifications.show({ color: 'yellow', message, autoClose: false });
      return onSaved(saved);
    },
    {
      onError: (error) => {
        if (error instanceof HookwrightError)
          form.setErrors(Object.fromEntries(error.errors.map(({ field, message }) => [field, `This ${message}`])));
      },
    },
  );

  return (
    <form onSubmit={form.onSubmit((values) => saving.mutate(values))}>
      <Stack maw={720}>
        {isNew && isAdmin && (
          <Autocomplete
            label="Tenant"
            description="Your own id for the customer. A new one is created by using it."
            required
            data={tenants}
            {...form.getInputProps('tenant_id')}
          />
        )}
        {isNew && (
          <Radio.Group label="Transport" {...form.getInputProps('transport')}>
            <Group mt={4}>
              <Radio value="push" label="Send events to a URL" />
              <Radio value="pull" label="The receiver pulls them" />
            </Group>
          </Radio.Group>
        )}
        {form.values.transport === 'push' && (
          <>
            <TextInput
              label="URL"
              description={
                isNew
                  ? 'It is sent a challenge first, and gets events once it has answered.'
                  : 'A new URL takes over once it is verified.'
              }
              placeholder="https://example.com/webhooks"
              inputMode="url"
              required
              {...form.getInputProps('url')}
            />
            {isAdmin && (
              <Checkbox
                label="I vouch for this URL: skip the challenge"
                {...form.getInputProps('skip_verification', { type: 'checkbox' })}
              />
            )}
          </>
        )}
        <TextInput label="Description" {...form.getInputProps('description')} />
        <EventPicker
          value={form.values.events}
          error={form.errors.events}
          onChange={(events) => form.setFieldValue('events', events)}
        />
        <Options form={form} isNew={isNew} />
        <ErrorNotice error={saving.error} />
        <Group gap="xs">
          <Button type="submit" variant="filled" size="sm" loading={saving.isPending}>
            {isNew ? 'Add subscription' : 'Save changes'}
          </Button>
          <Button component={Link} to={cancelTo} size="sm">
            Cancel
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
