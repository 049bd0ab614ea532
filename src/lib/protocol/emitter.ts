export type Unsubscribe = () => void;

/** One kind of event, the same in Node, the page and the workers. */
export class Emitter<T = void> {
  readonly #listeners = new Set<(value: T) => void>();

  on(listener: (value: T) => void): Unsubscribe {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  next(): Promise<T> {
    return new Promise((resolve) => {
      const stop = this.on((value) => {
        stop();
        resolve(value);
      });
    });
  }

  emit(value: T): void {
    for (const listener of [...this.#listeners]) listener(value);
  }
}
