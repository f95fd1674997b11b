import { request } from '../core/api.js';
import { iconButton } from '../ui/controls.js';
import { reportFailure } from '../ui/toast.js';

const logOut = () => request('POST', 'logout').then(() => location.reload(), reportFailure);

export const logoutButton = () => iconButton('leave', 'Log out', logOut);
