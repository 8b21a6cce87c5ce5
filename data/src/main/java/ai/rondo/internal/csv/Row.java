package ai.rondo.internal.csv;

import ai.rondo.error.InvalidDataException;
import java.util.List;

/**
 * A row that is not blank.
 *
 * @param number the row's number in a spreadsheet, from 1
 * @param cells its cells, trimmed, without the empty ones at the end
 * @param span the number of its cells, the empty ones at the end included
 */
public record Row(long number, List<String> cells, int span) {
  public String cell(int column) {
    return column < cells.size() ? cells.get(column) : "";
  }

  boolean hasNumber() {
    return cells.stream().anyMatch(Cell::isNumber);
  }

  boolean isComment() {
    return cell(0).equals("#") || cell(0).startsWith("# ");
  }

  /** Returns the error for one of this row's cells. */
  public InvalidDataException problem(int column, String name, String problem) {
    String place = "row " + number + ", column " + (column + 1);
    return new InvalidDataException(
        place + (name.isEmpty() ? "" : " (\"" + name + "\")") + ": " + problem);
  }

  InvalidDataException problem(String problem) {
    return problem(0, "", problem);
  }
}
