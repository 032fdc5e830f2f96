import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Api, Channel, Notices } from './contract.ts';

const ask = (channel: Channel) => (request: unknown) => ipcRenderer.invoke(channel, request);

const hear =
  <Name extends keyof Notices>(name: Name) =>
  (listener: (notice: Notices[Name]) => void): void =>
    void ipcRenderer.on(name, (_event, notice: Notices[Name]) => listener(notice));

// The window passes them as an argument, so that this script need not load the schemas.
const channels = (process.argv.find((argument) => argument.startsWith('--channels=')) ?? '')
  .split(/[=,]/)
  .slice(1) as Channel[];

const api = {
  ...Object.fromEntries(channels.map((channel) => [channel, ask(channel)])),
  // A File that a script made has no path.
  dropSource: (file) => ask('dropSource')({ path: webUtils.getPathForFile(file) }),
  onState: hear('state'),
  onProgress: hear('progress'),
  onSaved: hear('saved'),
  onCommand: hear('command'),
} as Api<File>;

contextBridge.exposeInMainWorld('switchyard', api);
