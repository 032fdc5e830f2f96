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
  startApplying: ask('startApplying'),
  startSampling: ask('startSampling'),
  chooseTestFile: ask('chooseTestFile'),
  startDecoding: ask('startDecoding'),
  cancelJob: ask('cancelJob'),
  restartJob: ask('restartJob'),
  dismissJob: ask('dismissJob'),
  getSource: ask('getSource'),
  getDataset: ask('getDataset'),
  getFit: ask('getFit'),
  getPosterior: ask('getPosterior'),
  getForecast: ask('getForecast'),
  getDecoding: ask('getDecoding'),
  renameItem: ask('renameItem'),
  removeItem: ask('removeItem'),
  exportFit: ask('exportFit'),
  exportDecoding: ask('exportDecoding'),
  saveFigure: ask('saveFigure'),
  onState: hear('state'),
  onProgress: hear('progress'),
};

contextBridge.exposeInMainWorld('switchyard', api);
