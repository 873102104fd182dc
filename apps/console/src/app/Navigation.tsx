import { Stack, Text } from '@mantine/core';
import {
  IconBan,
  IconBell,
  IconBolt,
  IconBook2,
  IconChartBar,
  IconHistory,
  IconKey,
  IconMailX,
  IconSend,
  IconUsers,
  IconWebhook,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { NavLink } from 'react-router';
import { useFilters } from '../filters/use-filters';
import { useSession } from '../session/session';
import { pathWith } from '../text/paths';

export function Navigation({ onNavigate }: { onNavigate: () => void }): ReactNode {
  const { isStaff, isAdmin } = useSession();
  // Whoever looks into one tenant goes on doing so from screen to screen.
  const { tenant } = useFilters();
  const link = (to: string, label: string, Icon: typeof IconBolt): ReactNode => (
    <NavLink to={to} end={to === '/'} className="nav-link" onClick={onNavigate}>
      <Icon size={17} stroke={1.75} aria-hidden />
      {label}
    </NavLink>
  );
  return (
    <Stack gap={2}>
      {link(pathWith('/', { tenant }), 'Overview', IconChartBar)}
      {link(pathWith('/events', { tenant }), 'Events', IconBolt)}
      {link(pathWith('/deliveries', { tenant }), 'Deliveries', IconSend)}
      {link(pathWith('/subscriptions', { tenant }), 'Subscriptions', IconWebhook)}
      {link(pathWith('/dead-letters', { tenant }), 'Dead letters', IconMailX)}
      {link('/catalogue', 'Catalogue', IconBook2)}
      {isStaff && (
        <>
          <Text size="xs" fw={600} c="dimmed" px={10} mt="md" mb={2}>
            Operation
          </Text>
          {link('/tenants', 'Tenants', IconUsers)}
          {link(pathWith('/refused', { tenant }), 'Refused events', IconBan)}
          {isAdmin && link('/alerts', 'Alerts', IconBell)}
          {isAdmin && link('/api-keys', 'API keys', IconKey)}
          {link(pathWith('/audit-log', { tenant }), 'Audit log', IconHistory)}
        </>
      )}
    </Stack>
  );
}
