import { type BrowserWindow, nativeTheme, screen } from 'electron';
import { DARK_PAPER } from '../../core/views/plot/dark.ts';
import { onPreferences, preferences } from './preferences.ts';

/** The page reads the theme as `prefers-color-scheme`. */
export function followTheme(window: BrowserWindow): void {
  const apply = (): void => {
    nativeTheme.themeSource = preferences().theme;
  };
  // Seen before the page has painted, and while the window grows. These are the page's --paper.
  const paint = (): void =>
    window.setBackgroundColor(nativeTheme.shouldUseDarkColors ? DARK_PAPER : '#ffffff');
  apply();
  paint();
  onPreferences(apply);
  nativeTheme.on('updated', paint);
  window.on('closed', () => nativeTheme.off('updated', paint));
}

/** Shrinks the window to the room that a small screen has beside its dock and menu bar. */
export function fitToScreen(window: BrowserWindow): void {
  const bounds = window.getBounds();
  const { workArea } = screen.getDisplayMatching(bounds);
  if (bounds.width < workArea.width && bounds.height < workArea.height) return;
  const [leastWidth, leastHeight] = window.getMinimumSize();
  window.setMinimumSize(Math.min(leastWidth, workArea.width), Math.min(leastHeight, workArea.height));
  window.setBounds(workArea);
  // On Linux the bounds leave out the title bar, whose height only the window manager knows.
  window.maximize();
}
