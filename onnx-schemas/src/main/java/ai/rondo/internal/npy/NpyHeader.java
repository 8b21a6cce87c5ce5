package ai.rondo.internal.npy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Shapes;
import java.util.ArrayList;
import java.util.List;

/**
 * The Python dictionary at the start of an {@code .npy} file.
 *
 * @param descr the element type, such as {@code <f4}
 * @param fortranOrder whether the first axis varies fastest
 * @param shape the dimensions
 */
record NpyHeader(String descr, boolean fortranOrder, List<Integer> shape) {
  static NpyHeader parse(String header) {
    String text = header.replace('"', '\'').replace(" ", "");
    if (text.contains("'descr':[")) {
      throw new InvalidDataException("it is a structured array, expected numbers or booleans");
    }
    boolean fortranOrder = text.contains("'fortran_order':True");
    if (!fortranOrder && !text.contains("'fortran_order':False")) {
      throw damaged("fortran_order");
    }
    List<Integer> shape = new ArrayList<>();
    String dims = between(text, "shape", '(', ')').replace("L", "");
    for (int start = 0; start < dims.length(); ) {
      int comma = dims.indexOf(',', start);
      int end = comma < 0 ? dims.length() : comma;
      try {
        shape.add(Shapes.dimension(Long.parseLong(dims, start, end, 10)));
      } catch (NumberFormatException e) {
        throw new InvalidDataException("its header has shape (" + dims + "), expected integers", e);
      }
      start = end + 1;
    }
    return new NpyHeader(between(text, "descr", '\'', '\''), fortranOrder, shape);
  }

  int[] dims() {
    int[] dims = new int[shape.size()];
    for (int axis = 0; axis < dims.length; axis++) {
      dims[axis] = shape.get(axis);
    }
    return dims;
  }

  /** Returns the dictionary as NumPy writes it. */
  String format() {
    String list = shape.toString();
    return "{'descr': '"
        + descr
        + "', 'fortran_order': "
        + (fortranOrder ? "True" : "False")
        + ", 'shape': ("
        + list.substring(1, list.length() - 1)
        + (shape.size() == 1 ? "," : "")
        + "), }";
  }

  private static String between(String text, String key, char open, char close) {
    String prefix = "'" + key + "':" + open;
    int start = text.indexOf(prefix);
    int end = start < 0 ? -1 : text.indexOf(close, start + prefix.length());
    if (end < 0) {
      throw damaged(key);
    }
    return text.substring(start + prefix.length(), end);
  }

  private static InvalidDataException damaged(String key) {
    return new InvalidDataException("its header has no readable '" + key + "'");
  }
}
