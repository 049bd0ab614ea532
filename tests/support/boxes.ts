import type { Locator } from '@playwright/test';

/** Where an element is at rest. Unlike a click, `boundingBox` does not wait for a sliding panel. */
export async function boxOf(target: Locator) {
  await target.evaluate(async (element) => {
    const transitions = document
      .getAnimations()
      .filter((animation) => animation instanceof CSSTransition)
      .filter(({ effect }) => (effect as KeyframeEffect).target?.contains(element));
    await Promise.allSettled(transitions.map(({ finished }) => finished));
  });
  return (await target.boundingBox())!;
}
