<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>rondo-bom</artifactId>
  <packaging>pom</packaging>
  <name>Rondo bill of materials</name>
  <description>One version for all of Rondo's artifacts.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-onnx-schemas</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-ops</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-native</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-provider</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-models</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-data</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-conformance</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-flink</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>ai.rondo</groupId>
        <artifactId>rondo-onnxruntime</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Drops the parent, which would otherwise choose an importer's JUnit version too. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.8.0</version>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <flattenMode>bom</flattenMode>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <pomElements>
                <dependencies>remove</dependencies>
                <properties>remove</properties>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
