import { Group, Text } from '@mantine/core';
import { type ReactNode, use } from 'react';
import { BrandingContext } from './branding';

export function Brand(): ReactNode {
  const { name, logo_url } = use(BrandingContext);
  return (
    <Group gap={10} wrap="nowrap">
      {logo_url && <img src={logo_url} alt="" height={26} style={{ maxWidth: 96, objectFit: 'contain' }} />}
      <Text fw={650} size="lg" truncate>
        {name ?? 'Webhooks'}
      </Text>
    </Group>
  );
}
