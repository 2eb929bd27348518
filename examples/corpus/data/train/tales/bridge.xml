<!-- Made up for the examples, and model-labelled. It is far too small to learn anything from. -->
<ISRLSPANS>
  <implicit role="arg0|inspect.01" recoverable="True" sentence="1" predstart="1" predend="1">
    <candidate sentence="0" start="0" end="1"/>
    <candidate sentence="2" start="8" end="8"/>
  </implicit>
  <implicit role="arg1|inspect.01" recoverable="True" sentence="1" predstart="1" predend="1">
    <candidate sentence="0" start="5" end="7"/>
  </implicit>
  <implicit role="arg2|ask.02" recoverable="True" sentence="2" predstart="2" predend="2">
    <candidate sentence="0" start="0" end="1"/>
    <candidate sentence="2" start="8" end="8"/>
  </implicit>
  <implicit role="arg0|report.01" recoverable="False" sentence="2" predstart="5" predend="5"/>
  <implicit role="arg0|close.01" recoverable="False" sentence="3" predstart="3" predend="3"/>
</ISRLSPANS>
