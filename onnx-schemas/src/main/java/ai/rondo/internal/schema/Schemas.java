package ai.rondo.internal.schema;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** The table of schemas. An operator's lines are parsed when it is first asked for. */
public final class Schemas {
  /** The oldest standard opset that Rondo runs. */
  public static final int MIN_OPSET = 7;

  /** The newest standard opset that Rondo runs. */
  public static final int MAX_OPSET = 27;

  private static final Map<String, List<String>> LINES =
      index("onnxruntime.txt", "standard.txt", "rondo.txt");
  private static final Map<String, List<Schema>> PARSED = new ConcurrentHashMap<>();

  private Schemas() {}

  /** Returns the version of an operator that is in force at an opset of its domain. */
  public static Optional<Schema> find(String domain, String opType, int opset) {
    Schema inForce = null;
    for (Schema schema : versions(domain.isEmpty() ? opType : domain + "::" + opType)) {
      if (schema.version() <= opset) {
        inForce = schema;
      }
    }
    return Optional.ofNullable(inForce);
  }

  /**
   * Returns the versions of an operator such as {@code ai.rondo::SRU}, oldest first; none if it is
   * unknown.
   */
  public static List<Schema> versions(String operator) {
    List<Schema> versions = PARSED.get(operator);
    if (versions != null) {
      return versions;
    }
    List<String> lines = LINES.get(operator);
    if (lines == null) {
      return List.of();
    }
    List<Schema> parsed = new ArrayList<>();
    for (String line : lines) {
      parsed.add(SchemaParser.parse(line));
    }
    versions = List.copyOf(parsed);
    PARSED.put(operator, versions);
    return versions;
  }

  /** Returns every operator that has a schema, sorted. */
  public static Set<String> operators() {
    return Collections.unmodifiableSet(new TreeSet<>(LINES.keySet()));
  }

  private static Map<String, List<String>> index(String... resources) {
    Map<String, List<String>> index = new HashMap<>();
    for (String resource : resources) {
      for (String line : lines(resource)) {
        String operator = line.substring(0, line.indexOf(' '));
        List<String> lines = index.getOrDefault(operator, new ArrayList<>());
        lines.add(line);
        index.put(operator, lines);
      }
    }
    return index;
  }

  /** Returns the lines of one of this package's tables, less comments and blank ones. */
  static List<String> lines(String resource) {
    List<String> lines = new ArrayList<>();
    for (String line : SchemaParser.split(load(resource), '\n')) {
      if (!line.isEmpty() && !line.startsWith("#")) {
        lines.add(line);
      }
    }
    return lines;
  }

  private static String load(String resource) {
    try (InputStream in = Schemas.class.getResourceAsStream(resource)) {
      return new String(
          Objects.requireNonNull(in, resource).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
