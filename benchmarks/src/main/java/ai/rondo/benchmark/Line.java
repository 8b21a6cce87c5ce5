package ai.rondo.benchmark;

import java.util.Map;

/**
 * A measured row.
 *
 * @param id the row's id
 * @param work what was timed
 * @param outcomes by column, in the table's order; a column that was not measured is absent
 */
record Line(String id, String work, Map<Column, Outcome> outcomes) {
  /** Returns the outcome in a column, which is all NaN if the column was not measured. */
  Outcome in(Column column) {
    return outcomes.getOrDefault(column, new Outcome(Double.NaN, Map.of()));
  }
}
