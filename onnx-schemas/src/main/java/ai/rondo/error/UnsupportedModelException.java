package ai.rondo.error;

import java.util.List;

/** A model may be valid ONNX, but uses operators, element types or modes that Rondo lacks. */
public final class UnsupportedModelException extends RondoException {
  private static final long serialVersionUID = 1L;

  private final String[] problems;

  /** Creates an exception for one unsupported feature. */
  public UnsupportedModelException(String problem) {
    this(List.of(problem));
  }

  /** Creates an exception that lists several unsupported features. */
  public UnsupportedModelException(List<String> problems) {
    super(
        problems.size() == 1
            ? problems.get(0)
            : problems.size() + " things are unsupported:\n  " + String.join("\n  ", problems));
    this.problems = problems.toArray(new String[0]);
  }

  /** Returns everything that is unsupported, one line each. */
  public List<String> problems() {
    return List.of(problems);
  }
}
