<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>rondo-onnx-schemas</artifactId>
  <name>Rondo ONNX schemas</name>
  <description>Tensors, graphs, ONNX files and operator schemas.</description>

  <properties>
    <module.name>ai.rondo.onnx</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>${protobuf.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Later modules build their fuzzers on this one's. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>ai/rondo/fuzz/**</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
