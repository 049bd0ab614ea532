// What the models cost, in US dollars. Every change sends the notice `cost`.
import * as z from 'zod/mini';

export const ROUTINE_DOLLARS_A_MONTH = 10;

export interface Cost {
  dollars: number;
  /** How many requests went to a model of unknown price, and are not in `dollars`. */
  unpriced: number;
}

/** `GET /api/conversations/:id/cost`, by the id of the run. A chat's title counts with a run. */
export type CostByRun = Partial<Record<string, Cost>>;

export const Dollars = z.number().check(z.minimum(0), z.maximum(1_000_000));

/** For a million tokens. Cached input costs as much as any, unless it has a price of its own. */
export const Prices = z.object({ input: Dollars, cached: z.optional(Dollars), output: Dollars });
export type Prices = z.infer<typeof Prices>;

/** `PUT /api/cost/cap` and `PUT /api/models/:id/prices`. Leave the field out to remove it. */
export const CapUpdate = z.object({ cap: z.optional(Dollars) });
export const PricesUpdate = z.object({ prices: z.optional(Prices) });

/** `GET /api/cost`: this calendar month, by the server's clock. */
export interface MonthlyCost extends Cost {
  cap?: number;
  /** The connected models, with the prices that the owner has typed. */
  models: (Cost & { id: string; model: string; prices?: Prices })[];
}

export function totalOf(costs: (Cost | undefined)[]): Cost {
  const sum = (field: keyof Cost): number =>
    costs.reduce((all, one) => all + (one?.[field] ?? 0), 0);
  return { dollars: sum('dollars'), unpriced: sum('unpriced') };
}

export function formatDollars(dollars: number): string {
  if (dollars > 0 && dollars < 0.005) return 'under $0.01';
  return dollars.toLocaleString('en', { style: 'currency', currency: 'USD' });
}

export function formatCost({ dollars, unpriced }: Cost): string {
  if (unpriced === 0) return formatDollars(dollars);
  return dollars > 0 ? `${formatDollars(dollars)}, and more at an unknown price` : 'price unknown';
}
