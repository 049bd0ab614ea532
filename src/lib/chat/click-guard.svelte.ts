/** Longer than the gap between the two clicks of a double click, at the systems' usual setting. */
const DOUBLE_CLICK_MS = 600;

/**
 * For a button that comes straight back for something else: the next question, or the next run.
 * The second click of a double click must not reach that.
 */
export class ClickGuard {
  isBusy = $state(false);

  async run(action: () => Promise<unknown>): Promise<void> {
    if (this.isBusy) return;
    this.isBusy = true;
    const pause = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
    await action().finally(() => void pause.then(() => (this.isBusy = false)));
  }
}
