import { messageOf } from '#protocol/errors';

/** Work that the user asked for: whether it is under way, and why it last failed. */
export class Attempt {
  isBusy = $state(false);
  failure = $state<string>();

  async run(work: () => unknown): Promise<void> {
    this.isBusy = true;
    this.failure = undefined;
    try {
      await work();
    } catch (error) {
      this.failure = messageOf(error);
    }
    this.isBusy = false;
  }

  /** To spread on a form. Typing takes the failure away. */
  onSubmit(work: () => unknown): Record<'onsubmit' | 'oninput', (event: Event) => void> {
    return {
      oninput: () => (this.failure = undefined),
      onsubmit: (event) => {
        event.preventDefault();
        if (!this.isBusy) void this.run(work);
      },
    };
  }
}
