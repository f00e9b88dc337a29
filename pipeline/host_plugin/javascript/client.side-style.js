// The look of the side chat. Its colours are the host's variables, so it follows the theme.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.side-style.js',
  factory: () => ({
    STYLE: `
      .dshdb-side {
        position: fixed; inset: 0 0 0 auto; z-index: 20; box-sizing: border-box; width: min(400px, 100vw);
        display: flex; flex-direction: column; gap: 12px; padding: 12px 16px 16px; pointer-events: auto;
        border-left: 1px solid var(--dsw-alias-border-l3); background: var(--dsw-alias-bg-layer-1);
        color: var(--dsw-alias-label-primary); font-size: 14px; line-height: 22px; overflow-wrap: anywhere;
      }
      /* Where there is room, the conversation moves over and stays in view. */
      @media (min-width: 1000px) { #root { width: calc(100% - 400px); } }
      .dshdb-side h2 { margin: 0; font-size: 16px; font-weight: 600; }
      .dshdb-side p[role], .dshdb-side small {
        margin: 0; font-size: 12px; line-height: 18px; color: var(--dsw-alias-label-secondary);
      }
      .dshdb-side p[role='alert'] { font-size: 13px; color: var(--dsw-alias-state-error-primary); }
      .dshdb-side-row { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 8px; }
      .dshdb-side-passage {
        flex: none; max-height: 110px; margin: 0; padding-left: 12px; overflow-y: auto; white-space: pre-wrap;
        border-left: 3px solid var(--dsw-alias-border-l4); color: var(--dsw-alias-label-secondary);
      }
      .dshdb-side-turns { flex: 1; min-height: 0; overflow-y: auto; }
      .dshdb-side article, .dshdb-side form { display: flex; flex-direction: column; gap: 8px; }
      .dshdb-side article { margin-bottom: 20px; }
      .dshdb-side-question {
        align-self: flex-end; max-width: 85%; padding: 6px 12px; border-radius: 14px; white-space: pre-wrap;
        background: var(--dsw-alias-interactive-bg-active);
      }
      .dshdb-side-actions { display: flex; flex-wrap: wrap; gap: 6px; }
      .dshdb-side textarea {
        padding: 8px 12px; border: 1px solid var(--dsw-alias-border-l4); border-radius: 12px; resize: none;
        background: none; color: inherit; font: inherit;
      }
      .dshdb-side label { display: flex; align-items: center; gap: 6px; font-size: 13px; }
      .dshdb-side input { margin: 0; accent-color: var(--dsw-alias-brand-primary); }
    `,
  }),
})
