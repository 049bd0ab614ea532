declare namespace App {
  interface PageState {
    /** How many sheets, dialogs and viewers were open at this entry of the history. */
    layers?: number;
  }
}
