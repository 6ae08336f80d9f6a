/* ---- Previews ---- */
