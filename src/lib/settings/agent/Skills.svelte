<script lang="ts">
  import BookOpen from '@lucide/svelte/icons/book-open';
  import CircleAlert from '@lucide/svelte/icons/circle-alert';
  import type { SkillList } from '#protocol/tools';
  import Row from '$lib/ui/Row.svelte';
  import Rows from '$lib/ui/Rows.svelte';

  let { list }: { list: SkillList } = $props();
</script>

<Rows>
  {#each list.skills as { name, description, source } (name)}
    <Row
      title={source === 'system' ? `${name} (built in)` : name}
      detail={description}
      icon={BookOpen}
    />
  {/each}
  {#each list.problems as problem (problem)}
    <Row title={problem.path} detail={problem.message} icon={CircleAlert} tone="danger" code />
  {/each}
</Rows>
