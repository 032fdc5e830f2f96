// What holds for every page: it loads what the app serves it, and reaches nothing else.
import { app, protocol, type Session } from 'electron';

export const SCHEME = 'switchyard';

/** Must run before the app is ready. */
export function prepareLockDown(): void {
  // It would overrule the switch, without which Chromium does not start as root.
  if (!app.commandLine.hasSwitch('no-sandbox')) app.enableSandbox();
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ]);
  app.commandLine.appendSwitch('disable-background-networking');
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    // WebRTC passes by both the content policy and the request filter.
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
  });
}

/** The session's pages get what `serve` gives at `origin`, and what they hold in memory. */
export function lockDown(
  session: Session,
  origin: string,
  serve: (request: Request) => Response | Promise<Response>,
): void {
  session.protocol.handle(SCHEME, serve);
  session.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  session.setPermissionCheckHandler(() => false);
  session.on('will-download', (event) => event.preventDefault());
  // The spelling checker would download a dictionary.
  session.setSpellCheckerLanguages([]);
  session.webRequest.onBeforeRequest(({ url }, answer) =>
    answer({ cancel: ![`${origin}/`, 'blob:', 'data:'].some((start) => url.startsWith(start)) }),
  );
}
