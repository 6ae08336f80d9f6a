/* ---- Duplicates ---- */
