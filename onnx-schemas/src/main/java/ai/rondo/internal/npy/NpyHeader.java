package ai.rondo.internal.npy;

import ai.rondo.error.InvalidDataException;
import ai.rondo.internal.tensor.Shapes;
import java.util.Arrays;

/**
 * The Python dictionary at the start of an {@code .npy} file.
 *
 * @param descr the element type, such as {@code <f4}
 * @param fortranOrder whether the first axis varies fastest
 * @param shape the dimensions
 */
@SuppressWarnings("ArrayRecordComponent") // Headers are never compared.
record NpyHeader(String descr, boolean fortranOrder, int[] shape) {
  static NpyHeader parse(String header) {
    String text = header.replace('"', '\'').replace(" ", "");
    if (text.contains("'descr':[")) {
      throw new InvalidDataException("it is a structured array, expected numbers or booleans");
    }
    boolean fortranOrder = text.contains("'fortran_order':True");
    if (!fortranOrder && !text.contains("'fortran_order':False")) {
      throw damaged("fortran_order");
    }
    String dims = between(text, "shape", '(', ')').replace("L", "");
    String[] sizes = dims.split(",", -1);
    // A tuple may be empty, or end in a comma.
    int[] shape = new int[sizes.length - (sizes[sizes.length - 1].isEmpty() ? 1 : 0)];
    try {
      for (int axis = 0; axis < shape.length; axis++) {
        shape[axis] = Shapes.dimension(Long.parseLong(sizes[axis]));
      }
    } catch (NumberFormatException e) {
      throw new InvalidDataException("its header has shape (" + dims + "), expected integers", e);
    }
    return new NpyHeader(between(text, "descr", '\'', '\''), fortranOrder, shape);
  }

  /** Returns the dictionary as NumPy writes it. */
  String format() {
    String list = Arrays.toString(shape);
    String tuple = list.substring(1, list.length() - 1) + (shape.length == 1 ? "," : "");
    String order = fortranOrder ? "True" : "False";
    return "{'descr': '" + descr + "', 'fortran_order': " + order + ", 'shape': (" + tuple + "), }";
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
