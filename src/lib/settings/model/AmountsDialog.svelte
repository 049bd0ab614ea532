<!-- @component Asks for amounts of money. With every field empty, it saves none. -->
<script lang="ts">
  import { Dollars } from '#protocol/cost';
  import FormDialog from '$lib/ui/FormDialog.svelte';
  import TextField from '$lib/ui/TextField.svelte';
  import { toast } from '$lib/ui/toasts.svelte';
  import { dollarsIn } from './typed-fields';

  type Amounts = Partial<Record<string, number>>;

  interface Props {
    title: string;
    description: string;
    labels: Record<string, string>;
    optional?: string;
    amounts?: Amounts;
    save: (amounts?: Amounts) => Promise<unknown>;
    onclose: () => void;
  }

  let { title, description, labels, optional, amounts, save, onclose }: Props = $props();
  // svelte-ignore state_referenced_locally
  const fields = $state(
    Object.keys(labels).map((key) => ({ key, text: `${amounts?.[key] ?? ''}`, isWrong: false })),
  );

  async function submit(): Promise<void> {
    const filled = fields.filter(({ text }) => text.trim());
    for (const field of fields) {
      const isNeeded = filled.includes(field) || (filled.length > 0 && field.key !== optional);
      field.isWrong = isNeeded && !Dollars.safeParse(dollarsIn(field.text)).success;
    }
    if (fields.some(({ isWrong }) => isWrong)) return;
    const typed = Object.fromEntries(filled.map(({ key, text }) => [key, dollarsIn(text)]));
    await save(filled.length > 0 ? typed : undefined).then(onclose, toast.error);
  }
</script>

<FormDialog {title} {description} {submit} {onclose}>
  {#each fields as field (field.key)}
    <TextField
      label={labels[field.key]!}
      inputmode="decimal"
      error={field.isWrong ? 'Give an amount in dollars, such as 2.50 or 1000' : undefined}
      bind:value={field.text}
    />
  {/each}
</FormDialog>
