import type { TokenUse } from '#protocol/chat-events';
import { formatDollars } from '#protocol/cost';
import type { Cost, CostByRun, MonthlyCost, Prices } from '#protocol/cost';
import { HoldallError } from '#protocol/errors';
import type { ModelConnection } from '#protocol/model';
import type { Model } from '../models/model';
import type { CoreDeps } from '../storage/core-deps';
import type { Setting } from '../storage/settings';
import { statementsOf, type Statements } from '../storage/sqlite';

/** What several conversations may cost together in a month, such as those of a routine. */
export interface Allowance {
  id: string;
  name: string;
  dollars: number;
}

/** Counts the requests of one run. */
export interface Meter {
  add: (usage: TokenUse) => void;
  /** Throws if the month's money is used up. A request that has begun may go past it. */
  assertAffordable: () => void;
}

type Named = Model['config'];

/** A limit must hold for a model of unknown price too, so there it counts as a dear one. */
const ASSUMED: Prices = { input: 5, cached: 0.5, output: 25 };
const COST = 'total(dollars) AS dollars, count(*) - count(dollars) AS unpriced';
/** The settings that the month's report shows. */
const REPORTED = ['monthly-cap', 'prices', 'models'];

/** What each request to a model has cost, and the limits on that. */
export class Spending {
  readonly #sql: Statements;
  readonly #cap: Setting<number | null>;
  readonly #typed: Setting<Partial<Record<string, Prices>>>;
  #allowanceOf?: (conversationId: string) => Allowance | undefined;

  constructor(private readonly core: Pick<CoreDeps, 'database' | 'settings' | 'notices'>) {
    this.#sql = statementsOf(core.database);
    this.#cap = core.settings.define<number | null>('monthly-cap', null);
    this.#typed = core.settings.define('prices', {});
    core.settings.changed.on((key) => REPORTED.includes(key) && this.#announce());
  }

  useAllowances(allowanceOf: (conversationId: string) => Allowance | undefined): void {
    this.#allowanceOf = allowanceOf;
  }

  async meter(model: Model, conversationId: string, runId: string): Promise<Meter> {
    const key = keyOf(model.config);
    const listed = await model.listedPrice();
    const priceOf = (usage: TokenUse): number | undefined => {
      const typed = this.#typed.get()[key];
      return typed ? dollarsAt(typed, usage) : listed?.(usage);
    };
    return {
      add: (usage) => {
        const { input, cached, output } = usage;
        const payer = [conversationId, runId, this.#allowanceOf?.(conversationId)?.id ?? null];
        const insert = this.#sql('INSERT INTO spending VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)');
        insert.run(Date.now(), ...payer, key, input, cached, output, priceOf(usage) ?? null);
        this.#announce();
      },
      assertAffordable: () => {
        const isFree = priceOf({ input: 1, cached: 0, output: 1 }) === 0;
        if (!isFree) this.#assertWithinLimits(conversationId);
      },
    };
  }

  byRun(conversationId: string): CostByRun {
    const rows = this.#sql<Cost & { id: string }>(
      `SELECT run_id AS id, ${COST} FROM spending WHERE conversation_id = ? GROUP BY run_id`,
    ).all(conversationId);
    return Object.fromEntries(rows.map(({ id, ...cost }) => [id, cost]));
  }

  thisMonth(allowanceId: string): Cost {
    return this.#costOf('at >= ? AND allowance_id = ?', startOfMonth(), allowanceId);
  }

  report(connections: ModelConnection[]): MonthlyCost {
    const models = connections.map(({ id, model, baseUrl }) => {
      const key = keyOf({ model, baseUrl });
      const cost = this.#costOf('at >= ? AND model = ?', startOfMonth(), key);
      return { id, model, prices: this.#typed.get()[key], ...cost };
    });
    return {
      ...this.#costOf('at >= ?', startOfMonth()),
      cap: this.#cap.get() ?? undefined,
      models,
    };
  }

  setCap(dollars: number | undefined): void {
    this.#cap.set(dollars ?? null);
  }

  /** They also hold for this month's requests, which puts a typing error right, and for unpriced ones. */
  setPrices(model: Named, prices: Prices | undefined): void {
    const key = keyOf(model);
    if (prices) {
      const { input, cached = input, output } = prices;
      this.#sql(
        `UPDATE spending SET dollars = ((input - cached) * ? + cached * ? + output * ?) / 1e6
         WHERE model = ? AND (dollars IS NULL OR at >= ?)`,
      ).run(input, cached, output, key, startOfMonth());
    }
    this.#typed.set({ ...this.#typed.get(), [key]: prices });
  }

  #assertWithinLimits(conversationId: string): void {
    const [cap, allowance] = [this.#cap.get(), this.#allowanceOf?.(conversationId)];
    if (cap !== null) this.#assertBelow(cap, null, 'Your cap', 'Settings > Model');
    if (!allowance) return;
    this.#assertBelow(allowance.dollars, allowance.id, `“${allowance.name}”'s limit`, 'Routines');
  }

  #assertBelow(limit: number, allowanceId: string | null, name: string, screen: string): void {
    const clause = 'at >= ? AND allowance_id IS coalesce(?, allowance_id)';
    const values = [startOfMonth(), allowanceId];
    const { dollars, unpriced } = this.#costOf(clause, ...values);
    const tokens = this.#sql<TokenUse>(
      `SELECT total(input) AS input, total(cached) AS cached, total(output) AS output
       FROM spending WHERE dollars IS NULL AND ${clause}`,
    ).get(...values);
    if (dollars + (tokens ? dollarsAt(ASSUMED, tokens) : 0) < limit) return;
    const reached = `${name} of ${formatDollars(limit)} a month is reached. Raise it in ${screen}, then retry.`;
    const guess = ' A model of unknown price counts as a dear one, until you type its price in.';
    throw new HoldallError('spending-limit', reached + (unpriced > 0 ? guess : ''));
  }

  #costOf(clause: string, ...values: (string | number | null)[]): Cost {
    return this.#sql<Cost>(`SELECT ${COST} FROM spending WHERE ${clause}`).get(...values)!;
  }

  #announce(): void {
    this.core.notices.emit({ topic: 'cost' });
  }
}

function keyOf({ baseUrl, model }: Named): string {
  return `${baseUrl} ${model}`;
}

function dollarsAt({ input, cached = input, output }: Prices, used: TokenUse): number {
  return ((used.input - used.cached) * input + used.cached * cached + used.output * output) / 1e6;
}

function startOfMonth(): number {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth()).getTime();
}
