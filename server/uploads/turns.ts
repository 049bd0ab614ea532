/** Runs the work on any one id a piece at a time, in the order asked. */
export class Turns {
  readonly #last = new Map<string, Promise<unknown>>();

  run<T>(ids: string[], work: () => Promise<T>): Promise<T> {
    const result = Promise.all(ids.flatMap((id) => this.#last.get(id) ?? [])).then(work);
    const leave = (): void => {
      for (const id of ids) if (this.#last.get(id) === over) this.#last.delete(id);
    };
    const over = result.then(leave, leave);
    for (const id of ids) this.#last.set(id, over);
    return result;
  }

  async idle(): Promise<void> {
    while (this.#last.size > 0) await Promise.all(this.#last.values());
  }
}
