import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { Api, Channel, Notices } from './contract.ts';

const ask = (channel: Channel) => (request: unknown) => ipcRenderer.invoke(channel, request);

const hear =
  <Name extends keyof Notices>(name: Name) =>
  (listener: (notice: Notices[Name]) => void): void =>
    void ipcRenderer.on(name, (_event, notice: Notices[Name]) => listener(notice));

const api: Api<File> = {
  getState: ask('getState'),
  setView: ask('setView'),
  chooseSource: ask('chooseSource'),
  // A File that a script made has no path.
  dropSource: (file) => ask('dropSource')({ path: webUtils.getPathForFile(file) }),
  rereadSource: ask('rereadSource'),
  startExample: ask('startExample'),
  startDataset: ask('startDataset'),
  startFit: ask('startFit'),
  cancelJob: ask('cancelJob'),
  restartJob: ask('restartJob'),
  dismissJob: ask('dismissJob'),
  getSource: ask('getSource'),
  getDataset: ask('getDataset'),
  getFit: ask('getFit'),
  renameItem: ask('renameItem'),
  removeItem: ask('removeItem'),
  exportFit: ask('exportFit'),
  saveFigure: ask('saveFigure'),
  onState: hear('state'),
  onProgress: hear('progress'),
};

contextBridge.exposeInMainWorld('switchyard', api);
