package ai.rondo.graph;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What a model says about itself. Texts that it leaves out are empty.
 *
 * @param producerName the program that wrote the model
 * @param producerVersion that program's version
 * @param description the model's documentation string
 * @param properties free-form keys and values, in the file's order
 */
public record Metadata(
    String producerName,
    String producerVersion,
    String description,
    Map<String, String> properties) {
  /** Copies the properties. */
  public Metadata {
    properties = Collections.unmodifiableMap(new LinkedHashMap<>(properties));
  }
}
