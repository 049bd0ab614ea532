<script lang="ts">
  import Files from '@lucide/svelte/icons/files';
  import MonitorSmartphone from '@lucide/svelte/icons/monitor-smartphone';
  import Plug from '@lucide/svelte/icons/plug';
  import ShieldCheck from '@lucide/svelte/icons/shield-check';
  import Smartphone from '@lucide/svelte/icons/smartphone';
  import Sparkles from '@lucide/svelte/icons/sparkles';
  import { Tabs } from 'bits-ui';
  import type { Component } from 'svelte';
  import Dialog from '$lib/ui/Dialog.svelte';
  import type { Icon } from '$lib/ui/icon';
  import { phone } from '$lib/ui/viewport';
  import AgentSection from './agent/AgentSection.svelte';
  import ThisDeviceSection from './device/ThisDeviceSection.svelte';
  import DevicesSection from './devices/DevicesSection.svelte';
  import FilesSection from './files/FilesSection.svelte';
  import IntegrationsSection from './integrations/IntegrationsSection.svelte';
  import ModelSection from './model/ModelSection.svelte';
  import { SECTIONS, useSettings, type Section } from '$lib/session/settings.svelte';

  const TABS: Record<Section, { label: string; icon: Icon; content: Component }> = {
    model: { label: 'Model', icon: Sparkles, content: ModelSection },
    agent: { label: 'Agent', icon: ShieldCheck, content: AgentSection },
    files: { label: 'Files', icon: Files, content: FilesSection },
    devices: { label: 'Devices', icon: MonitorSmartphone, content: DevicesSection },
    integrations: { label: 'Integrations', icon: Plug, content: IntegrationsSection },
    device: { label: 'This device', icon: Smartphone, content: ThisDeviceSection },
  };

  const settings = useSettings();
</script>

<Dialog title="Settings" size="lg" onclose={() => settings.close()}>
  <div class="settings">
    <Tabs.Root
      value={settings.section}
      onValueChange={(section) => settings.open(section as Section)}
      orientation={phone.current ? 'horizontal' : 'vertical'}
    >
      <Tabs.List aria-label="Settings sections">
        {#each SECTIONS as section (section)}
          {const tab = $derived(TABS[section])}
          <Tabs.Trigger value={section}>
            <tab.icon size={16} strokeWidth={1.75} />{tab.label}
          </Tabs.Trigger>
        {/each}
      </Tabs.List>
      {#each SECTIONS as section (section)}
        {const tab = $derived(TABS[section])}
        <Tabs.Content value={section}>
          {#if section === settings.section}<tab.content />{/if}
        </Tabs.Content>
      {/each}
    </Tabs.Root>
  </div>
</Dialog>

<style>
  .settings {
    display: contents;

    :global([data-tabs-root]) {
      display: grid;
      grid-template: minmax(0, 1fr) / 12rem minmax(0, 1fr);
      height: 100%;
    }

    :global([role='tablist']) {
      display: grid;
      align-content: start;
      gap: 2px;
      padding: var(--space-2);
      border-right: 1px solid var(--border);
      background: var(--bg-subtle);
    }

    :global([role='tab']) {
      display: flex;
      align-items: center;
      gap: var(--space-2);
      height: var(--control);
      padding: 0 var(--space-3);
      border-radius: var(--radius-md);
      color: var(--text-muted);
      font-weight: 500;
      white-space: nowrap;
    }

    :global([role='tab']:hover) {
      color: var(--text);
    }

    :global([role='tab'][aria-selected='true']) {
      background: var(--bg-active);
      color: var(--text);
    }

    :global([role='tabpanel']) {
      display: grid;
      grid-template-columns: minmax(0, 1fr);
      align-content: start;
      gap: var(--space-6);
      padding: var(--space-5) var(--space-6);
      overflow-y: auto;
      outline-offset: -2px;
    }

    @media (max-width: 767px) {
      :global([data-tabs-root]) {
        grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
      }

      :global([role='tablist']) {
        grid-template-columns: repeat(3, auto);
        border-right: 0;
        border-bottom: 1px solid var(--border);
      }

      :global([role='tab']) {
        padding: 0 var(--space-2);
        font-size: var(--text-sm);
      }

      :global([role='tabpanel']) {
        padding: 20px;
      }
    }
  }
</style>
