const NEAR_END_PX = 32;

/** Keeps a scroller at its end while its content grows, until the user scrolls away from there. */
export class EndFollower {
  isFollowing = $state(true);
  #scroller?: HTMLElement;
  #lastTop = 0;

  /** For an element whose one child holds the content. */
  readonly attach = (scroller: HTMLElement): (() => void) => {
    this.#scroller = scroller;
    const observer = new ResizeObserver(() => {
      this.#noteScroll(scroller);
      if (this.isFollowing) this.follow();
    });
    for (const element of [scroller, ...scroller.children]) observer.observe(element);
    const onScroll = (): void => this.#noteScroll(scroller);
    scroller.addEventListener('scroll', onScroll);
    return () => {
      observer.disconnect();
      scroller.removeEventListener('scroll', onScroll);
    };
  };

  follow(): void {
    this.isFollowing = true;
    if (!this.#scroller) return;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    this.#lastTop = this.#scroller.scrollTop;
  }

  pause(): void {
    this.isFollowing = false;
  }

  /** Growth alone also leaves the end behind, so only a move upwards counts as leaving it. */
  #noteScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    const distance = scrollHeight - scrollTop - clientHeight;
    if (scrollTop < this.#lastTop && distance > 1) this.isFollowing = false;
    else if (distance < NEAR_END_PX && (scrollTop > this.#lastTop || distance <= 1)) {
      this.isFollowing = true;
    }
    this.#lastTop = scrollTop;
  }
}
