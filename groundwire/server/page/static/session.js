// What lasts as long as the tab. Where the browser refuses to keep it, it lasts until a reload.

const known = new Map();

export const session = {
  get(name) {
    try {
      return known.get(name) ?? JSON.parse(sessionStorage.getItem(name));
    } catch {
      return null;
    }
  },

  set(name, value) {
    known.set(name, value);
    try {
      sessionStorage.setItem(name, JSON.stringify(value));
    } catch {
      // The store says what matters: that the work itself cannot be kept.
    }
  },
};
