package ai.rondo.data;

/**
 * What becomes of a cell that is empty, or holds a placeholder such as {@code NA} or {@code ?}, and
 * of a date that a series lacks.
 *
 * @since 0.2.0
 */
public enum Missing {
  /** It is an error that names the row and the column. */
  REFUSE,
  /** It takes the last known value of its column or, at the start, the first. */
  FILL,
  /** Its row is left out. */
  DROP
}
