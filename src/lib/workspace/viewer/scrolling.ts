const NEAR_END_PX = 16;

/** Whether the reader has scrolled to the end, as opposed to all of it being in sight. */
export function isAtEnd({ scrollTop, scrollHeight, clientHeight }: Element): boolean {
  return scrollTop > 0 && scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
}
