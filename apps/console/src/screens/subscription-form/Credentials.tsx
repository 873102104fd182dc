import { Button, CloseButton, Group, Input, SimpleGrid, Stack, Textarea, TextInput } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { MONOSPACE } from '../../ui/monospace';
import type { Values } from './values';

export function Credentials({ form }: { form: UseFormReturnType<Values> }): ReactNode {
  const field = form.getInputProps;
  return (
    <>
      <Input.Wrapper
        label="Extra headers"
        labelElement="div"
        description="Credentials are never shown again. Leave the asterisks to keep one."
        error={form.errors.headers}
      >
        <Stack gap="xs" my={6} align="flex-start">
          {form.values.headers.map((_, index) => (
            <Group key={index} gap="xs" wrap="nowrap" w="100%">
              <TextInput
                flex={1}
                aria-label={`Name of header ${index + 1}`}
                placeholder="Name"
                {...field(`headers.${index}.name`)}
              />
              <TextInput
                flex={2}
                aria-label={`Value of header ${index + 1}`}
                placeholder="Value"
                autoComplete="off"
                {...field(`headers.${index}.value`)}
              />
              <CloseButton
                aria-label={`Remove header ${index + 1}`}
                onClick={() => form.removeListItem('headers', index)}
              />
            </Group>
          ))}
          <Button onClick={() => form.insertListItem('headers', { name: '', value: '' })}>Add header</Button>
        </Stack>
      </Input.Wrapper>
      <SimpleGrid cols={{ base: 1, xs: 2 }} verticalSpacing="sm">
        <TextInput label="OAuth 2 token URL" {...field('oauth2.token_url')} />
        <TextInput label="Scope" {...field('oauth2.scope')} />
        <TextInput label="Client id" {...field('oauth2.client_id')} />
        <TextInput label="Client secret" autoComplete="off" {...field('oauth2.client_secret')} />
      </SimpleGrid>
      <Textarea label="TLS client certificate (PEM)" {...MONOSPACE} {...field('tls.client_cert')} />
      <Textarea label="TLS client key (PEM)" {...MONOSPACE} {...field('tls.client_key')} />
      <Textarea label="Private certificate authority (PEM)" {...MONOSPACE} {...field('tls.ca')} />
    </>
  );
}
