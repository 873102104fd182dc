import { createContext } from 'react';
import logo from './logo.svg';

export interface Branding {
  name: string | null;
  logo_url: string | null;
  color: string | null;
}

export const OWN_BRANDING: Branding = { name: 'Hookwright', logo_url: logo, color: null };
const UNBRANDED: Branding = { name: null, logo_url: null, color: null };

export const BrandingContext = createContext(OWN_BRANDING);

/** The portal's. It still works without. */
export function loadBranding(): Promise<Branding> {
  return fetch('/branding.json')
    .then((response) => (response.ok ? (response.json() as Promise<Branding>) : UNBRANDED))
    .catch(() => UNBRANDED);
}
