import { HoldallError } from '#protocol/errors';
import type { Fence } from '#protocol/messages';

const MOST_DEVICES = 1000;

/** Turns away a tab that goes on sending after another has taken its device's lease (C6). */
export class Fences {
  readonly #epochs = new Map<string, number>();

  pass(fence: Fence | undefined): void {
    if (!fence) return;
    if (fence.epoch < (this.#epochs.get(fence.device) ?? 0)) {
      throw new HoldallError('superseded', 'Another tab sends for this device now');
    }
    this.#epochs.delete(fence.device);
    this.#epochs.set(fence.device, fence.epoch);
    const [idlest = ''] = this.#epochs.keys();
    if (this.#epochs.size > MOST_DEVICES) this.#epochs.delete(idlest);
  }
}
