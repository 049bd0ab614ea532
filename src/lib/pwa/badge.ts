/** Puts the count on the app's icon. Only an installed app has one, and not in every browser. */
export async function showUnread(count: number): Promise<void> {
  await navigator.setAppBadge?.(count).catch(() => undefined);
}
