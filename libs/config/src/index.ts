export { ConfigModule } from './config.module.js';
export { readEncryptionKeys, readSettings, SettingError, unknownSettings } from './read-settings.js';
export { isLoopbackHost, Settings, type GivenSettings } from './settings.js';
