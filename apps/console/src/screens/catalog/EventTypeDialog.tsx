import { RawJson } from '@hookwright/sdk';
import { Checkbox, Textarea, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { statusOf } from '../../api/errors';
import { useEventTypes } from '../../api/queries';
import { useAction } from '../../api/use-action';
import { useFilters } from '../../filters/use-filters';
import { jsonProblem } from '../../text/json';
import { Dialog } from '../../ui/Dialog';
import { MONOSPACE } from '../../ui/monospace';

/** The example and the schema are JSON text, or empty. */
export interface Definition {
  name: string;
  description: string;
  deprecated: boolean;
  example: string;
  schema: string;
}

const BLANK: Definition = { name: '', description: '', deprecated: false, example: '', schema: '' };

// The API's types know only parsed values, but the client takes exact text at any depth.
const raw = (text: string): Record<string, unknown> | undefined =>
  text.trim() ? (new RawJson(text) as never) : undefined;

export function EventTypeDialog({ type, onClose }: { type?: Definition; onClose: () => void }): ReactNode {
  const { set } = useFilters();
  const known = useEventTypes().data;
  const form = useForm({
    initialValues: { ...(type ?? BLANK), force: false },
    validate: {
      name: (name) =>
        !type && known?.some((other) => other.name === name) ? 'This type is in the catalogue already.' : null,
      example: jsonProblem,
      schema: jsonProblem,
    },
  });
  const { name, example, schema, ...rest } = form.values;
  const save = useAction(
    () =>
      api().call('putEventType', {
        path: { name },
        body: { ...rest, example: raw(example), schema: raw(schema) },
      }),
    () => {
      set({ selected: name });
      onClose();
    },
  );
  const run = (): void => void (form.validate().hasErrors || save.mutate());
  return (
    <Dialog
      title={type ? `Edit ${name}` : 'Add an event type'}
      wide
      sticky
      onClose={onClose}
      state={save}
      submit={{ label: 'Save', run }}
    >
      {!type && (
        <TextInput label="Name" placeholder="task.created" required data-autofocus {...form.getInputProps('name')} />
      )}
      <Textarea label="Description" required {...form.getInputProps('description')} />
      <Textarea
        label="Example"
        description="Test events carry it."
        {...MONOSPACE}
        rows={6}
        {...form.getInputProps('example')}
      />
      <Textarea
        label="JSON Schema"
        description="Events that do not fit it are refused."
        {...MONOSPACE}
        rows={6}
        {...form.getInputProps('schema')}
      />
      <Checkbox label="Deprecated" {...form.getInputProps('deprecated', { type: 'checkbox' })} />
      {(statusOf(save.error) === 409 || rest.force) && (
        <Checkbox
          label="Save it although it may break subscribers"
          {...form.getInputProps('force', { type: 'checkbox' })}
        />
      )}
    </Dialog>
  );
}
