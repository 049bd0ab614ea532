<script lang="ts">
  /** Without a label it is decoration beside text that says the same. */
  let { size = 16, label }: { size?: number; label?: string } = $props();
</script>

<svg
  width={size}
  height={size}
  viewBox="0 0 16 16"
  role="img"
  aria-label={label}
  aria-hidden={!label}
>
  <circle cx="8" cy="8" r="6" opacity="0.2" />
  <circle cx="8" cy="8" r="6" stroke-dasharray="10 40" />
</svg>

<style>
  svg {
    fill: none;
    stroke: currentColor;
    stroke-width: 1.75;
    stroke-linecap: round;
    animation: spin 0.9s linear infinite;
  }

  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
</style>
