<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>ai.rondo</groupId>
    <artifactId>rondo-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>rondo-provider</artifactId>
  <name>Rondo provider</name>
  <description>Sessions, streams, gradients and training.</description>

  <properties>
    <module.name>ai.rondo.provider</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-ops</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>ai.rondo</groupId>
      <artifactId>rondo-native</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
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

  <profiles>
    <!-- The shared parts of the fuzzers. A build that skips the tests makes no test jars. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>maven.test.skip</name>
          <value>!true</value>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>ai.rondo</groupId>
          <artifactId>rondo-onnx-schemas</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
