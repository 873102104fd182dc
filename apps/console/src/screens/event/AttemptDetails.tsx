import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Attempt } from '../../api/types';
import { useApiText } from '../../api/use-api';
import { curlCommand } from '../../text/curl';
import { utcTime } from '../../text/time';
import { duration } from '../../text/words';
import { CodeBlock, JsonBlock } from '../../ui/CodeBlock';
import { Copy } from '../../ui/Copy';
import { Facts } from '../../ui/Facts';
import { Loaded } from '../../ui/states';

const linesOf = (headers: Record<string, string> | null): string =>
  Object.entries(headers ?? {})
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n');

export function AttemptDetails({ attempt }: { attempt: Attempt }): ReactNode {
  const { url, request_headers, status_code } = attempt;
  const body = useApiText('getDeliveryBody', { path: { id: attempt.delivery_id } });
  const response = [
    `HTTP ${status_code}`,
    linesOf(attempt.response_headers),
    attempt.response_body && `\n${attempt.response_body}`,
  ];
  return (
    <Stack gap="sm">
      <Facts
        of={{
          Error: attempt.error?.message,
          URL: url,
          Address: attempt.address,
          Started: utcTime(attempt.started_at),
          Took: duration(attempt.duration_ms),
        }}
      />
      {status_code !== null && <CodeBlock title="Response" text={response.filter(Boolean).join('\n')} />}
      <CodeBlock title="Request headers" text={linesOf(request_headers)} />
      <Loaded query={body}>
        {(json) => (
          <>
            <JsonBlock title="Request body" json={json} />
            {url && (
              <Group gap="sm">
                <Copy label="Copy as curl" text={() => curlCommand(url, request_headers, json)} />
                <Text size="xs" c="dimmed" flex="1 1 12rem">
                  It has this try’s timestamp and signature. Fill in any masked credentials.
                </Text>
              </Group>
            )}
          </>
        )}
      </Loaded>
    </Stack>
  );
}
