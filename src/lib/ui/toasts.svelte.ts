import { messageOf } from '#protocol/errors';

export interface ToastOptions {
  /** A second, quieter line. */
  detail?: string;
  action?: { label: string; run: () => void };
  /** Stays until it is dismissed. */
  sticky?: boolean;
}

export interface Toast extends ToastOptions {
  message: string;
  tone: 'neutral' | 'danger';
}

const MOST_SHOWN = 4;

class Toasts {
  shown = $state.raw<Toast[]>([]);

  readonly show = (message: string, options?: ToastOptions): Toast =>
    this.#add({ message, tone: 'neutral', ...options });

  /** Takes a message or anything thrown, so it can be handed to `catch`. */
  readonly error = (error: unknown, options?: ToastOptions): Toast =>
    this.#add({ message: messageOf(error), tone: 'danger', ...options });

  dismiss(toast: Toast): void {
    this.shown = this.shown.filter((other) => other !== toast);
  }

  #add(toast: Toast): Toast {
    const others = this.shown.filter((other) => other.message !== toast.message);
    const crowdedOut = others.length >= MOST_SHOWN && others.find(({ sticky }) => !sticky);
    this.shown = [...others.filter((other) => other !== crowdedOut), toast];
    return toast;
  }
}

export const toast = new Toasts();
