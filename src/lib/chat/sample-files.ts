// What the welcome screen's jobs work on, so that they need nothing of the user's.

const PRODUCTS = [
  ['Coffee', 14.5],
  ['Tea', 8.9],
  ['Grinder', 49],
  ['Mug', 11],
] as const;

/** A year of orders that grows towards December. */
function sales(): string {
  const rows = Array.from({ length: 365 }, (_, day) => {
    const date = new Date(Date.UTC(2025, 0, day + 1)).toISOString().slice(0, 10);
    const [product, price] = PRODUCTS[day % PRODUCTS.length] ?? PRODUCTS[0];
    const units = 2 + ((day * 7) % 5) + Math.floor(day / 60);
    return [date, product, units, (units * price).toFixed(2)].join(',');
  });
  return ['Date,Product,Units,Revenue', ...rows, ''].join('\n');
}

const NOTES = `shop meeting tues. there: Ana, Ben, Chloe
- new grinder sells well, 40 left. Ben orders 100 more by friday
- website slow on phones!! Chloe to look, says 2 weeks
- open sundays? try it in may, decide in june. Ana does the rota
- tea supplier +8% from april. keep our prices for now
next: first tuesday of next month
`;

const EXPENSES = `3 March train to Lyon 64.00
3 March lunch with client 41.50
4 March hotel, 2 nights 218.00
4 March taxi 17.80
5 March dinner 28.90
5 March printing for the fair 35.20
6 March train home 58.00
`;

export const SAMPLE_FILES = {
  'sample-sales.csv': sales(),
  'sample-notes.txt': NOTES,
  'sample-expenses.txt': EXPENSES,
};
