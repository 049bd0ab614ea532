interface Dated {
  updatedAt: number;
  pinned?: boolean;
}

/** Each label with the number of days before today on which its group begins. */
const RECENT: [label: string, days: number][] = [
  ['Today', 0],
  ['Yesterday', 1],
  ['Previous 7 days', 7],
  ['Previous 30 days', 30],
];
const months = new Intl.DateTimeFormat(undefined, { month: 'long', year: 'numeric' });

/** Takes conversations newest first. Days are the calendar's, in this device's time zone. */
export function groupByDate<T extends Dated>(conversations: T[], now: Date): [string, T[]][] {
  const midnight = (days: number): number =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - days).getTime();
  const groups = new Map<string, T[]>([['Pinned', []]]);
  for (const conversation of conversations) {
    const { pinned, updatedAt } = conversation;
    const [recent] = RECENT.find(([, days]) => updatedAt >= midnight(days)) ?? [];
    const label = pinned ? 'Pinned' : (recent ?? months.format(updatedAt));
    if (!groups.get(label)?.push(conversation)) groups.set(label, [conversation]);
  }
  return [...groups].filter(([, members]) => members.length > 0);
}
