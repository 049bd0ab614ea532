<script lang="ts">
  import type { SkillList, ToolSettings, ToolStatus } from '#protocol/tools';
  import { Remote } from '$lib/session/remote.svelte';
  import Answer from '../parts/Answer.svelte';
  import Group from '../parts/Group.svelte';
  import Checks from './Checks.svelte';
  import Instructions from './Instructions.svelte';
  import Permissions from './Permissions.svelte';
  import Skills from './Skills.svelte';

  const toolStatus = new Remote<ToolStatus>('/api/tools/status', 'settings');
  const toolSettings = new Remote<ToolSettings>('/api/tools/settings', 'settings');
  const skills = new Remote<SkillList>('/api/skills', 'settings');
</script>

<Answer of={toolSettings}>
  {#snippet children(permissions)}
    <Group
      title="Sandbox"
      about="Commands write only to the workspace, and cannot read your home folder."
    >
      <Answer of={toolStatus}>
        {#snippet children(status)}<Checks {status} />{/snippet}
      </Answer>
    </Group>
    <Permissions settings={permissions} onchange={(changed) => (toolSettings.value = changed)} />
    <Group
      title="Instructions and memory"
      about="Say “remember that…” in a chat, and the agent proposes a line for one of these."
    >
      <Instructions />
    </Group>
    <Group
      title="Skills"
      about="Type / in the composer to pick one. To add one, say “save this as a skill”, or put it in .agents/skills/NAME/SKILL.md on the server."
    >
      <Answer of={skills}>
        {#snippet children(list)}<Skills {list} />{/snippet}
      </Answer>
    </Group>
  {/snippet}
</Answer>
