import { on } from 'svelte/events';

const NEAR_END_PX = 32;
const STEERING_EVENTS = ['wheel', 'pointerdown', 'keydown'];

/** Keeps a scroller at its end while its content grows, until the user scrolls away from there. */
export class EndFollower {
  isFollowing = $state(true);
  #scroller?: HTMLElement;
  #lastTop = 0;
  /** Unset while a change of size is recent enough for a virtual list to be making up for it. */
  #settledHeight?: number;
  #settlingFrame = 0;
  #isSteered = false;

  /** For an element whose one child holds the content. */
  readonly attach = (scroller: HTMLElement): (() => void) => {
    this.#scroller = scroller;
    const observer = new ResizeObserver(() => {
      this.#settle(scroller);
      this.#noteScroll(scroller);
      if (this.isFollowing) this.#scrollToEnd();
    });
    for (const element of [scroller, ...scroller.children]) observer.observe(element);
    const steer = (): void => void (this.#isSteered = true);
    const stops = [
      () => observer.disconnect(),
      on(scroller, 'scroll', () => this.#noteScroll(scroller)),
      ...STEERING_EVENTS.map((type) => on(scroller, type, steer, { passive: true })),
    ];
    return () => stops.forEach((stop) => stop());
  };

  follow(): void {
    this.isFollowing = true;
    this.#isSteered = false;
    this.#scrollToEnd();
  }

  pause(): void {
    this.isFollowing = false;
  }

  #scrollToEnd(): void {
    if (!this.#scroller) return;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#lastTop = this.#scroller.scrollTop;
  }

  /** Growth alone also leaves the end behind, so only a move upwards counts as leaving it. */
  #noteScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    const distance = scrollHeight - scrollTop - clientHeight;
    const lastTop = this.#lastTop;
    this.#lastTop = scrollTop;
    if (scrollTop < lastTop && distance > 1) {
      // Find-in-page and screen readers scroll with no event of their own.
      if (this.#isSteered || scrollHeight === this.#settledHeight) this.isFollowing = false;
      else if (this.isFollowing) this.#scrollToEnd();
    } else if (distance < NEAR_END_PX && (scrollTop > lastTop || distance <= 1)) {
      this.isFollowing = true;
    }
  }

  #settle(scroller: HTMLElement): void {
    this.#settledHeight = undefined;
    cancelAnimationFrame(this.#settlingFrame);
    this.#settlingFrame = requestAnimationFrame(() => {
      this.#settlingFrame = requestAnimationFrame(
        () => (this.#settledHeight = scroller.scrollHeight),
      );
    });
  }
}
