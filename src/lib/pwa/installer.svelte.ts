import { on } from 'svelte/events';
import type { Unsubscribe } from '#protocol/emitter';

interface InstallPromptEvent extends Event {
  prompt(): Promise<unknown>;
}

declare global {
  interface Window {
    /** Set by app.html. */
    earlyInstallOffer?: InstallPromptEvent;
  }
}

/** `ios`: there is no prompt to show, only the share sheet's "Add to Home Screen". */
export type InstallState = 'installed' | 'offered' | 'ios' | 'not-offered';

class Installer {
  #offer = $state.raw<InstallPromptEvent>();
  #justInstalled = $state(false);

  get state(): InstallState {
    if (this.#justInstalled || matchMedia('(display-mode: standalone)').matches) return 'installed';
    if (this.#offer) return 'offered';
    return isIos() ? 'ios' : 'not-offered';
  }

  listen(): Unsubscribe {
    this.#offer = window.earlyInstallOffer;
    const stops = [
      on(window, 'beforeinstallprompt', (event) => (this.#offer = event as InstallPromptEvent)),
      on(window, 'appinstalled', () => (this.#justInstalled = true)),
    ];
    return () => stops.forEach((stop) => stop());
  }

  async install(): Promise<void> {
    const offer = this.#offer;
    // An offer can be shown only once.
    this.#offer = undefined;
    await offer?.prompt();
  }
}

/** An iPad calls itself a Mac, but no Mac has a touch screen. */
function isIos(): boolean {
  const { userAgent, maxTouchPoints } = navigator;
  return /iPhone|iPad/.test(userAgent) || (userAgent.includes('Macintosh') && maxTouchPoints > 1);
}

export const installer = new Installer();
