package ai.rondo.internal.weights;

import ai.rondo.error.InvalidDataException;
import ai.rondo.error.LimitExceededException;
import ai.rondo.error.RondoException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.razorvine.pickle.Opcodes;
import net.razorvine.pickle.PickleException;
import net.razorvine.pickle.PickleUtils;
import net.razorvine.pickle.Unpickler;
import org.jspecify.annotations.Nullable;

/**
 * Reads Python's pickles as data. The library decodes numbers, texts, tuples and lists. No
 * instruction that names a class or calls one reaches it: those give a {@link PythonObject}, so
 * nothing is ever loaded or run.
 */
final class Pickle extends Unpickler implements Opcodes {
  /** One instruction allocates at most about this many bytes, unless it makes a string. */
  private static final int INSTRUCTION_BYTES = 128;

  /** A class or function, by its full name. */
  record Global(String name) {}

  private final ByteBuffer bytes;
  private final ByteArrayInputStream stream;
  private final long maxInstructions;
  private final List<PythonObject> references = new ArrayList<>();
  private long instructions;

  /** Starts at the first of the pickles that the bytes hold. */
  Pickle(byte[] content, Allowance memory) {
    bytes = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
    stream = new ByteArrayInputStream(content);
    maxInstructions = memory.left() / INSTRUCTION_BYTES;
  }

  /** Returns how many bytes have been read. */
  int position() {
    return bytes.limit() - stream.available();
  }

  /** Returns the references so far to things outside the pickles, such as PyTorch's storages. */
  List<PythonObject> references() {
    return references;
  }

  /** Reads the next pickle. */
  @Nullable Object next() {
    try {
      return load(stream);
    } catch (RondoException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // The library lets a malformed pickle end in a failed cast or in an empty stack.
      throw new InvalidDataException("its pickle is malformed at byte " + position(), e);
    }
  }

  @Override
  protected @Nullable Object dispatch(short opcode) throws IOException {
    if (++instructions > maxInstructions) {
      throw new LimitExceededException(
          "the pickle has more than the limit of " + maxInstructions + " instructions");
    }
    switch (opcode) {
      case BINSTRING, BINUNICODE, BINBYTES, LONG4 -> checkLength(bytes.getInt(position()));
      case BINUNICODE8, BINBYTES8, BYTEARRAY8 -> checkLength(bytes.getLong(position()));
      case PROTO, FRAME, STOP, MARK, POP, POP_MARK, DUP -> {}
      case MEMOIZE, BINPUT, LONG_BINPUT, BINGET, LONG_BINGET -> {}
      case NONE, NEWTRUE, NEWFALSE, INT, BININT, BININT1, BININT2, LONG1, BINFLOAT -> {}
      case SHORT_BINSTRING, SHORT_BINUNICODE, SHORT_BINBYTES -> {}
      case EMPTY_LIST, EMPTY_TUPLE, TUPLE, TUPLE1, TUPLE2, TUPLE3 -> {}
      default -> {
        describe(opcode);
        return NO_RETURN_VALUE;
      }
    }
    return super.dispatch(opcode);
  }

  /** The library allocates whatever length a text claims. */
  private void checkLength(long length) throws EOFException {
    if (length < 0 || length > stream.available()) {
      throw new EOFException();
    }
  }

  /** Executes here each instruction for which the library would look up a class or hash a key. */
  private void describe(short opcode) throws IOException {
    switch (opcode) {
      case GLOBAL ->
          stack.add(new Global(PickleUtils.readline(input) + "." + PickleUtils.readline(input)));
      case STACK_GLOBAL -> {
        String name = (String) stack.pop();
        stack.add(new Global(shortened((String) stack.pop()) + "." + shortened(name)));
      }
      case REDUCE, NEWOBJ, NEWOBJ_EX -> {
        if (opcode == NEWOBJ_EX) {
          stack.pop();
        }
        List<@Nullable Object> arguments = Arrays.asList((Object[]) stack.pop());
        stack.add(new PythonObject(stack.pop() instanceof Global g ? g.name : "", arguments));
      }
      case BINPERSID -> {
        PythonObject reference = new PythonObject("", Arrays.asList((Object[]) stack.pop()));
        references.add(reference);
        stack.add(reference);
      }
      case BUILD -> {
        Object state = stack.pop();
        ((PythonObject) stack.peek()).setState(state);
      }
      case EMPTY_DICT -> stack.add(new PythonObject("dict", List.of()));
      case SETITEM -> {
        Object value = stack.pop();
        putAll(Arrays.asList(stack.pop(), value));
      }
      case SETITEMS -> putAll(stack.pop_all_since_marker());
      case EMPTY_SET -> stack.add(new ArrayList<>());
      case FROZENSET -> stack.add(stack.pop_all_since_marker());
      case APPEND -> appendAll(Arrays.asList(new Object[] {stack.pop()}));
      case APPENDS, ADDITEMS -> appendAll(stack.pop_all_since_marker());
      default -> throw new PickleException("unexpected instruction " + opcode);
    }
  }

  /** A long text could otherwise be copied once for each of many references to it. */
  private static String shortened(String name) {
    return name.substring(0, Math.min(name.length(), INSTRUCTION_BYTES));
  }

  private void putAll(List<?> keysAndValues) {
    PythonObject target = (PythonObject) stack.peek();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      target.put(keysAndValues.get(i), keysAndValues.get(i + 1));
    }
  }

  @SuppressWarnings("unchecked") // The library's lists hold any object.
  private void appendAll(List<?> values) {
    if (stack.peek() instanceof PythonObject target) {
      values.forEach(value -> target.put(target.items().size(), value));
    } else {
      ((List<@Nullable Object>) stack.peek()).addAll(values);
    }
  }
}
