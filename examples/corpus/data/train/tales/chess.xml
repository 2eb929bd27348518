<!-- Made up for the examples, and model-labelled. It is far too small to learn anything from. -->
<ISRLSPANS>
  <implicit role="arg1|read.01" recoverable="False" sentence="1" predstart="2" predend="2"/>
  <implicit role="arg1|win.01" recoverable="True" sentence="2" predstart="1" predend="1">
    <candidate sentence="0" start="2" end="4"/>
  </implicit>
  <implicit role="arg2|give.01" recoverable="True" sentence="3" predstart="3" predend="3">
    <candidate sentence="0" start="0" end="0"/>
    <candidate sentence="2" start="0" end="0"/>
  </implicit>
  <implicit role="arg0|give.01" recoverable="False" sentence="3" predstart="3" predend="3"/>
</ISRLSPANS>
