import { AppShell, Box, Burger, Group } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { Outlet, ScrollRestoration } from 'react-router';
import { AccountMenu, ThemeSwitch } from './AccountMenu';
import { Brand } from './Brand';
import { Navigation } from './Navigation';
import { SearchBox } from './SearchBox';

const NAV_WIDTH = 208;

export function Shell(): ReactNode {
  const [opened, { toggle, close }] = useDisclosure();
  return (
    <AppShell
      header={{ height: 52 }}
      navbar={{ width: NAV_WIDTH, breakpoint: 'sm', collapsed: { mobile: !opened } }}
      padding={{ base: 'md', md: 'xl' }}
      transitionDuration={0}
    >
      <AppShell.Header style={{ borderColor: 'var(--line)' }}>
        <a className="skip-link" href="#content">
          Skip to content
        </a>
        <Group h="100%" px="md" gap="xs" wrap="nowrap">
          <Burger opened={opened} onClick={toggle} hiddenFrom="sm" size="sm" aria-label="Menu" aria-expanded={opened} />
          <Box w={NAV_WIDTH + 2} pl={4} visibleFrom="sm" flex="none">
            <Brand />
          </Box>
          <SearchBox />
          <ThemeSwitch />
          <AccountMenu />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar
        p="xs"
        bg="var(--wash)"
        display={{ base: opened ? 'flex' : 'none', sm: 'flex' }}
        style={{ borderColor: 'var(--line)', overflowY: 'auto' }}
      >
        <Box hiddenFrom="sm" p="xs">
          <Brand />
        </Box>
        <Navigation onNavigate={close} />
      </AppShell.Navbar>
      <AppShell.Main id="content" tabIndex={-1}>
        <Box maw={1280} mx="auto">
          <Outlet />
        </Box>
      </AppShell.Main>
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </AppShell>
  );
}
